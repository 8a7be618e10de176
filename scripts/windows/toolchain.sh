# Rust's MSVC target without Microsoft's tools: rust-lld links it against MinGW's libraries, and
# Wine runs it. That is good for tests, and not for a release.

windows=${CARGO_TARGET_DIR:-$repository/target}/windows
windows_target=x86_64-pc-windows-msvc
mingw=x86_64-w64-mingw32
export WINEPREFIX=$windows/wine WINEDEBUG=-all
# Wine starts its crash dialog, winedbg, whatever a job object or an inherited error mode says.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='

install_windows_toolchain() {
  need_rust
  need_packages wine wine64 g++-mingw-w64-x86-64-posix make python3-venv googletest catch2 doctest-dev
  mkdir -p "$windows/lib"

  local rust
  rust=$(rustc -V | cut -d' ' -f2)
  [[ -d $windows/rust-$rust/lib/rustlib ]] ||
    micromamba create -qy -p "$windows/rust-$rust" -c conda-forge --no-deps "rust-std-$windows_target=$rust" >/dev/null
  [[ -x $windows/powershell/bin/pwsh ]] ||
    micromamba create -qy -p "$windows/powershell" -c conda-forge 'powershell=7.6' >/dev/null
  if [[ ! -d $windows/cmake ]]; then
    python3 -m venv "$windows/pip"
    "$windows/pip/bin/pip" install -q --no-deps --only-binary :all: --platform win_amd64 \
      --target "$windows/cmake" cmake==3.31.6 ninja==1.13.0
  fi
  # Python 3.12 calls a function that Wine 8 lacks.
  if [[ ! -d $windows/python/Lib/site-packages/lit ]]; then
    micromamba create -qy -p "$windows/python" -c conda-forge --platform win-64 --no-deps \
      python=3.11 vc14_runtime libzlib libffi >/dev/null
    "$windows/pip/bin/pip" install -q --target "$windows/python/Lib/site-packages" lit
  fi

  local name
  for name in kernel32 ntdll userenv ws2_32 dbghelp advapi32 bcrypt user32 shell32 ole32 oleaut32 msvcrt; do
    ln -sf "/usr/$mingw/lib/lib$name.a" "$windows/lib/$name.lib"
  done
  $mingw-gcc-posix -c "$repository/scripts/windows/msvc_symbols.s" -o "$windows/lib/msvc_symbols.o"
  local link=(-lldmingw -alternatename:__image_base__=__ImageBase
    -alternatename:__CxxFrameHandler3=__CxxFrameHandler "$windows/lib/msvc_symbols.o"
    "/usr/$mingw/lib/"{crt2.o,libmingw32.a,libmingwex.a} "$($mingw-gcc-posix -print-libgcc-file-name)")
  export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=rust-lld
  export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS="--sysroot $windows/rust-$rust -L $windows/lib ${link[*]/#/-Clink-arg=}"
  unset RUSTFLAGS # it would replace those
}

# Wine's services are started here, so that they hold no test's pipes open.
start_wine() {
  local random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  if [[ ! -e $random ]]; then
    # This driver lets a program open a window without a display. It takes effect on a restart.
    wine reg add 'HKCU\Software\Wine\Drivers' /v Graphics /d null /f >/dev/null 2>&1
    stop_wine
    $mingw-gcc-posix -shared "$repository/scripts/windows/process_prng.c" -o "$random"
  fi
  wineserver -p >/dev/null 2>&1 || true # it may be running already
  wineboot >/dev/null 2>&1
}

# Ends the processes of this prefix only.
stop_wine() {
  wineserver -k || true
  wineserver -w
}
