# The user's own kubeconfig, which no backend may use. The test fills in the server.
apiVersion: v1
kind: Config
current-context: theirs
contexts: [{name: theirs, context: {cluster: theirs}}]
clusters: [{name: theirs, cluster: {server: "$SERVER"}}]
