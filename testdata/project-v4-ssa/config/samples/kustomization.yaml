## Append samples of your project ##
resources:
- web_v1_site.yaml
- web_v2_site.yaml
- web_v1_region.yaml
- web-beta_v1_site.yaml
# +kubebuilder:scaffold:manifestskustomizesamples
