.PHONY: applyconfiguration-gen
applyconfiguration-gen: $(APPLYCONFIGURATION_GEN) ## Install the pinned applyconfiguration-gen in the local bin directory.
$(APPLYCONFIGURATION_GEN): $(LOCALBIN)
	$(call go-install-tool,$(APPLYCONFIGURATION_GEN),k8s.io/code-generator/cmd/applyconfiguration-gen,$(CODE_GENERATOR_VERSION))
