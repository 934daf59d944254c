apiVersion: web.example.com/v1
kind: Site
metadata:
  name: site-sample-v1
spec:
  hosts:
  - www.example.com
  routes:
  - path: /
    page: index.html
  pages:
    index.html: <h1>Hello</h1>
  cache:
    expiry:
      seconds: 60
  template:
    spec:
      containers:
      - name: server
        image: nginx:1.29
        volumeMounts:
        - name: pages
          mountPath: /usr/share/nginx/html
