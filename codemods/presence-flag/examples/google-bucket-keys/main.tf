resource "google_kms_crypto_key" "data" {
  name     = "data"
  key_ring = "projects/shop/locations/eu/keyRings/main"
}

module "buckets" {
  source = "./buckets"

  buckets = {
    orders = { location = "EU", key_id = google_kms_crypto_key.data.id }
    assets = { location = "US" }
  }
}
