apiVersion: v1
kind: ServiceAccount
metadata:
  name: scaler
  annotations:
    eks.amazonaws.com/role-arn: ${role}
