apiVersion: v1
kind: ServiceAccount
metadata:
  name: worker
  annotations:
    example.com/account: "${account}"
