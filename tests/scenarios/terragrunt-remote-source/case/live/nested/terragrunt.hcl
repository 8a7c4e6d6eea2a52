terraform {
  source = "../../wrapper"
}
