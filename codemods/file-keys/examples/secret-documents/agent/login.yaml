apiVersion: v1
kind: Secret
metadata:
  name: agent
data:
  password: c3dvcmRmaXNo
