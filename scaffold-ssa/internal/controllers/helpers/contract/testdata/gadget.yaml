# The schema of the Go type Gadget. It lacks spec.undeclared, and the Go type lacks status.newer.
type: object
properties:
  spec:
    type: object
    properties:
      size: {type: integer}
      paused: {type: boolean}
      replicas: {type: integer}
      source: {type: string}
      derived: {type: string}
      backup:
        type: object
        properties:
          prune: {type: boolean, default: true}
      retry:
        type: object
        properties:
          limit: {type: integer, default: 3}
          codes: {type: array, items: {type: integer}, x-kubernetes-list-type: set}
      target:
        type: object
        x-kubernetes-map-type: atomic
        additionalProperties: {type: string}
  status:
    type: object
    x-kubernetes-validations:
    - {rule: '!(has(self.url) && has(self.failure))', message: either a URL or a failure}
    properties:
      ready: {type: boolean}
      url: {type: string}
      failure: {type: string}
      newer: {type: string}
      zones:
        type: object
        x-kubernetes-map-type: atomic
        additionalProperties: {type: string}
      progress:
        type: object
        properties:
          step: {type: string}
      conditions:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [type]
        items: &condition
          type: object
          required: [type, status]
          properties:
            type: {type: string}
            status: {type: string}
      atomic: {type: array, items: *condition}
