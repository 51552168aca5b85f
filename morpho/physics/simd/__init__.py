"""Vector (SIMD) arithmetic for the engines that morpho compiles itself."""
