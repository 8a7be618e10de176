"""Writes the inner loop of a matrix multiplication for one AMD architecture."""

import sys


def tiles(size: int, tile: int) -> int:
    if tile <= 0:
        raise ValueError("a tile must hold at least one row")
    return -(-size // tile)


def instruction(arch: str) -> str:
    if arch.startswith("gfx9"):
        return "v_mfma_f32_16x16x16f16"
    if arch.startswith("gfx11"):
        return "v_wmma_f32_16x16x16_f16"
    return "v_fma_f32"


def kernel(arch: str, size: int) -> list[str]:
    return [f".target {arch}", *[instruction(arch)] * tiles(size, 16), "s_endpgm"]


if __name__ == "__main__":
    print("\n".join(kernel(sys.argv[1], int(sys.argv[2]))))
