apiVersion: v1
kind: ConfigMap
metadata:
  name: agent
data:
  url: https://collector.example.com/?token=${token}
