zones = ["b", "a", "c"]
