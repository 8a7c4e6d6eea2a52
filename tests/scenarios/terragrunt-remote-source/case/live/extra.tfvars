on = ["file"]
