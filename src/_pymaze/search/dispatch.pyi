ALGORITHMS: tuple[str, ...]
