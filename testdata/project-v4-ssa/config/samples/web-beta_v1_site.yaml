apiVersion: web-beta.example.com/v1
kind: Site
metadata:
  name: site-sample
spec:
  hosts:
  - beta.example.com
  experiments:
  - name: dark-mode
    audience: staff
