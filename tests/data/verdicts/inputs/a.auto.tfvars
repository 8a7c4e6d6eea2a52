overridden = false
