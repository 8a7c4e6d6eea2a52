zones = ["b"]
