import pytest

import kernelgen


@pytest.mark.unit
def test_tiles_round_up() -> None:
    assert kernelgen.tiles(33, 16) == 3


@pytest.mark.unit
def test_an_empty_tile_is_refused() -> None:
    with pytest.raises(ValueError):
        kernelgen.tiles(8, 0)


@pytest.mark.unit
@pytest.mark.xfail(reason="gfx12 still takes the scalar path")
def test_gfx12_uses_wmma() -> None:
    assert "wmma" in kernelgen.instruction("gfx1201")


@pytest.mark.pre_checkin
@pytest.mark.parametrize("arch", ["gfx942", "gfx1100"])
def test_a_kernel_ends(arch: str) -> None:
    assert kernelgen.kernel(arch, 64)[-1] == "s_endpgm"


@pytest.mark.extended
@getattr(pytest.mark, "skip-gfx1151")
def test_a_large_kernel() -> None:
    assert len(kernelgen.kernel("gfx942", 1 << 20)) == (1 << 16) + 2
