apiVersion: web.example.com/v1
kind: Region
metadata:
  name: region-sample
spec:
  hosts:
  - north.example.com
  zones:
  - name: north-a
