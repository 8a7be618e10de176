# The Windows programs that the Wine tests run, built with MinGW into $(OUT).
here := $(dir $(lastword $(MAKEFILE_LIST)))
conformance := $(here)../conformance/src
gtest := /usr/src/googletest/googletest
CC := x86_64-w64-mingw32-gcc-posix
CXX := x86_64-w64-mingw32-g++-posix
# /usr/include itself would bring the host's C library.
CXXFLAGS := -std=c++17 -MMD -DCATCH2_MAJOR=2 -I$(OUT)/include -I$(gtest)/include -I$(gtest)
frameworks := gtest catch2 doctest
vpath %.cc $(conformance) $(gtest)/src $(here)
vpath %.c $(here)

all: $(frameworks:%=$(OUT)/conformance_%.exe) $(OUT)/faults.exe $(OUT)/expects_runtime.exe $(OUT)/uses_engine.exe \
  $(foreach build,600 700 701,$(OUT)/runtime-$(build)/amdhip64_7.dll)
.SECONDARY:

$(OUT)/include:
	mkdir -p $@ && ln -s /usr/include/catch2 /usr/include/doctest $@

$(OUT)/%.o: %.cc | $(OUT)/include
	$(CXX) $(CXXFLAGS) -c $< -o $@

$(OUT)/conformance_gtest.exe: $(OUT)/gtest-all.o $(OUT)/gtest_windows_scenarios.o
$(OUT)/conformance_%.exe: $(addprefix $(OUT)/,%_adapter.o %_scenarios.o harness.o bodies.o common_scenarios.o common_windows_scenarios.o)
	$(CXX) -static -s $^ -o $@

# Builds 700 and 701 carry one PE version and have one size, as two nightly builds can.
$(OUT)/runtime-%/amdhip64_7.dll: runtime.c
	mkdir -p $(@D)
	printf '1 VERSIONINFO\nFILEVERSION %d,0,0,0\nBEGIN\nEND\n' $$(($* / 100)) | x86_64-w64-mingw32-windres -o $(@D)/version.o
	$(CC) -shared -s -DBUILD=$* $< $(@D)/version.o -o $@

$(OUT)/engine.dll: engine.c $(OUT)/kernels.dll
	$(CC) -shared -s $^ -o $@

$(OUT)/kernels.dll: kernels.c | $(OUT)/include
	$(CC) -shared -s $< -o $@

$(OUT)/expects_runtime.exe: $(OUT)/runtime-700/amdhip64_7.dll
$(OUT)/uses_engine.exe: $(OUT)/engine.dll
$(OUT)/%.exe: %.c | $(OUT)/include
	$(CC) -s $^ -o $@

-include $(wildcard $(OUT)/*.d)
