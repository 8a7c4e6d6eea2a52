apiVersion: v1
kind: ConfigMap
metadata:
  name: a
  namespace: ${ns}
data:
  role: "${role}"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: a2
  namespace: ${ns}
