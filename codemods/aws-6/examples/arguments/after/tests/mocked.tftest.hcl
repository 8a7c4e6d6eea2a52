mock_provider "aws" {
  mock_data "aws_region" {
    defaults = {
      region = "eu-west-1"
    }
  }
}

run "plans" {
  command = plan

  assert {
    condition     = aws_cloudformation_stack_set_instance.audit.stack_set_instance_region == "eu-west-2"
    error_message = "The stack is in the wrong region."
  }
}
