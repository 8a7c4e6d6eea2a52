output "constant" { value = 1 }
