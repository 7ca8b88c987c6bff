"""Eighteen searches as people write them. Their rules are never changed to suit the compiler."""

# What a set and a loop find in plain Python: the states, the depth, the widest layer and the last.
ANSWERS = {
    "cart": (216_077, 280, 1_835, 2),
    "cave": (288_800, 765, 830, 1),
    "commit": (50_816, 19, 7_846, 2),
    "garage": (87_840, 16, 14_050, 3),
    "hanoi_stacks": (531_441, 4_095, 4_096, 4_096),
    "jug_objects": (247_007, 25, 30_797, 3),
    "keys_and_doors": (687_616, 249, 7_203, 2),
    "lamps": (4_096, 8, 1_282, 54),
    "lift": (158_236, 54, 9_225, 5),
    "padlock": (970_001, 30, 103_001, 1),
    "rewriting": (1_977_984, 65, 202_417, 4),
    "shop": (100_000, 225, 904, 1),
    "sliding_text": (1_814_400, 55, 133_107, 2),
    "sokoban": (392_488, 74, 28_134, 1),
    "storms": (586_790, 340, 3_796, 2),
    "strips": (394_353, 7, 141_120, 40_320),
    "tunnels": (1_270_499, 12, 358_509, 201),
    "water_sort": (46_865, 20, 6_960, 1),
}
