# The sample's own Dockerfile needs two images from a registry. This needs none.
FROM scratch
COPY manager /manager
USER 65532:65532
ENTRYPOINT ["/manager"]
