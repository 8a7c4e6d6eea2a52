${name}:${port}
