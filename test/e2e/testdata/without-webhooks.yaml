# The sample's config/default/kustomization.yaml without its webhooks, whose
# certificates need cert-manager, and so images from a registry.
namespace: project-v4-system
namePrefix: project-v4-
resources:
- ../crd
- ../rbac
- ../manager
- metrics_service.yaml
patches:
- path: manager_metrics_patch.yaml
  target: {kind: Deployment}
- patch: '[{"op": "add", "path": "/spec/template/spec/containers/0/env", "value": [{"name": "ENABLE_WEBHOOKS", "value": "false"}]}]'
  target: {kind: Deployment}
- patch: '[{"op": "remove", "path": "/spec/conversion"}]'
  target: {kind: CustomResourceDefinition, name: sites.web.example.com}
