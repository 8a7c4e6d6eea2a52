output "ids" {
  value = { in = module.inbox.id, out = module.outbox.id }
}
