DIRECTION_STEPS: dict[int, list[tuple[int, int, int]]]
