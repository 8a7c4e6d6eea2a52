variable "name" {
  type = string
}

provider "aws" {
  region = "eu-west-1"
}
