# Realistic values for fields, by the words in which their names end. A CRD's schema seldom says what the built-in
# Kinds or a manager will accept.
#
# A key lists names. "serviceType" stands for service.type and headlessServiceType too, and "host" for the items of
# hosts. "beside x" limits an entry to structs that have a member x. The longest name wins, of those with a value that
# fits the field's schema. Members that the schema lacks are cut from a value.
#
# A value lists candidates, the likeliest first. If there are none, the field is only set where a hint names it.
#
# These variables differ from field to field: $NAME is a short name, $DURATION is as in 1m5s, $SMALL is from 2 to 8,
# and $SECONDS, $PORT and $SERIAL are numbers too. Every host is below .invalid, and every IP in a range for examples.

# Formats of strings. Such a field's name is not looked up.
formatUri: ["https://$NAME.invalid"]
formatHostname: [$NAME.invalid]
formatEmail: [user@$NAME.invalid]
formatDuration: [$DURATION, $SMALLh]
formatPassword: [$NAME]

# Plain values.
name id key prefix suffix user username password token secret configMap class account role group: [$NAME]
namespace: [default]
host hostname domain domainName fqdn dnsName server serverName commonName registry: [$NAME.invalid]
url uri endpoint: ["https://$NAME.invalid", "$NAME.invalid:$PORT"]
address addr: ["$NAME.invalid:$PORT", "https://$NAME.invalid", 192.0.2.$SMALL]
ip ipAddress: [192.0.2.$SMALL]
ips: [[192.0.2.1$SMALL, 192.0.2.2$SMALL]]
cidr subnet sourceRange: [192.0.2.$SMALL/32]
email: [user@$NAME.invalid]
port portNumber: [$PORT, "8$SMALL80", $NAME]
path dir directory file: [/$NAME, $NAME]
subPath: [$NAME]
image: ["registry.invalid/$NAME:1.$SMALL"]
repository repo: [registry.invalid/$NAME, "https://$NAME.invalid/repo"]
version tag: [1.$SMALL.0, v1.$SMALL.0]
schedule cron: ["$SMALL 3 1 1 *"]
timeZone timezone: [Etc/UTC]
interval timeout duration period ttl delay age retention before after wait window: [$DURATION, $SECONDS, $SMALLh]
seconds: [$SECONDS]
percent percentage utilization: [$SECONDS]
size capacity memory: [$SMALLGi, $SMALL]
# This is above the usual defaults, since a volume can only grow.
storage: [1$SMALLGi, $SMALL]
cpu: [$SMALL00m]
sizeLimit memoryLimit storageLimit: [1$SMALLGi]
logLevel: [debug, info]
json: ['{"title": "$NAME"}']
config configuration yaml: ["# $NAME\n"]
replicas: [3, 2]
minReplicas minReplicaCount: [2]
maxReplicas maxReplicaCount: [9]
idleReplicaCount: [1]
minAvailable maxUnavailable maxSurge: [1, 25%]
maxUnavailable beside minAvailable: []
apiVersion: [v1]
kind: [ConfigMap, Deployment]
values settings options parameters params: [{a: $NAME-a, b: $NAME-b, c: $NAME-c}]
optional: [true]
apiVersion kind status beside metadata: []
fieldPath resourceVersion uid beside resourceVersion: []

# Metadata and selectors.
labels annotations nodeSelector matchLabels:
  - {vary.invalid/$NAME-a: a, vary.invalid/$NAME-b: b, vary.invalid/$NAME-c: c}
metadata:
  - labels: {vary.invalid/$NAME-a: a, vary.invalid/$NAME-b: b, vary.invalid/$NAME-c: c}
    annotations: {vary.invalid/$NAME-d: d, vary.invalid/$NAME-e: e, vary.invalid/$NAME-f: f}
selector:
  - &selector {matchLabels: {vary.invalid/$NAME: a}}
  - {vary.invalid/$NAME: a}
  - vary.invalid/$NAME=a
selector beside template: []
selector beside clusterIP: []
matchExpressions: [&expressions [{key: vary.invalid/$NAME, operator: In, values: [a, b]}]]

# Containers.
command: [[/bin/$NAME, run]]
args: [[--$NAME=a, --verbose]]
env envs envVars environment:
  - [{name: B_$SERIAL, value: b}, {name: A_$SERIAL, value: a}]
  - {C_$SERIAL: c, B_$SERIAL: b, A_$SERIAL: a}
envFrom: [[{configMapRef: {name: $NAME-a}}, {secretRef: {name: $NAME-b}, prefix: B_}]]
valueFrom: [{secretKeyRef: {name: $NAME, key: value}}]
secretKeyRef configMapKeyRef: [{name: $NAME, key: value}]
ports beside image: [[{name: $NAME, containerPort: $PORT, protocol: TCP}]]
resources resourceRequirements:
  - requests: {cpu: 1$SMALLm, memory: 1$SMALLMi, ephemeral-storage: 1$SMALLMi}
    limits: {cpu: "1$SMALL", memory: 1$SMALLGi, ephemeral-storage: 1$SMALLGi}
requests: [{cpu: 1$SMALLm, memory: 1$SMALLMi}]
limits: [{cpu: "1$SMALL", memory: 1$SMALLGi}]
probe:
  - httpGet: {path: /$NAME, port: $PORT}
    initialDelaySeconds: $SECONDS
    timeoutSeconds: $SMALL
    periodSeconds: 17
    failureThreshold: 9
successThreshold: [1]
lifecycle: [{postStart: {exec: {command: [/bin/$NAME, start]}}, preStop: {exec: {command: [/bin/$NAME, stop]}}}]
pullPolicy: [Always, IfNotPresent]
terminationMessagePolicy: [FallbackToLogsOnError]
stdin stdinOnce tty: [true]
securityContext:
  - runAsUser: $PORT
    runAsGroup: 3000
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
    fsGroup: 2000
    supplementalGroups: [4000, 5000]
    readOnlyRootFilesystem: true
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
mounts mountPath:
  - [{name: extra-files, mountPath: /$NAME/files, readOnly: true}, {name: extra-space, mountPath: /$NAME/space}]
restartPolicy: [Always, OnFailure]
? initContainerLifecycle initContainerLivenessProbe initContainerReadinessProbe initContainerStartupProbe resizePolicy
  restartPolicy restartPolicyRules volumeDevices beside terminationMessagePolicy
: []

# Pods.
volumes volume: [[{name: extra-files, configMap: {name: $NAME}}, {name: extra-space, emptyDir: {}}]]
source volume: [{emptyDir: {}}]
emptyDir: [{medium: Memory, sizeLimit: $SMALLGi}]
hostPath: [{path: /$NAME, type: DirectoryOrCreate}]
pullSecrets: [[{name: $NAME-a}, {name: $NAME-b}]]
affinity:
  - nodeAffinity: &nodeAffinity
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: *expressions}]}
    podAffinity: &podAffinity
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: $SMALL, podAffinityTerm: {topologyKey: topology.kubernetes.io/zone, labelSelector: *selector}}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: *selector}]
nodeAffinity: [*nodeAffinity]
podAffinity podAntiAffinity: [*podAffinity]
tolerations:
  - - {key: vary.invalid/$NAME-a, operator: Equal, value: a, effect: NoSchedule}
    - {key: vary.invalid/$NAME-b, operator: Exists, effect: NoExecute, tolerationSeconds: $SECONDS}
topologySpreadConstraints:
  - - {maxSkew: $SMALL, topologyKey: vary.invalid/$NAME-a, whenUnsatisfiable: ScheduleAnyway, labelSelector: *selector}
    - {maxSkew: 1, topologyKey: vary.invalid/$NAME-b, whenUnsatisfiable: ScheduleAnyway, labelSelector: *selector}
topologyKey: [topology.kubernetes.io/zone]
effect: [NoSchedule, NoExecute]
operator: [Exists, In]
whenUnsatisfiable: [ScheduleAnyway, DoNotSchedule]
hostAliases: [[{ip: 192.0.2.1, hostnames: [$NAME-a.invalid]}, {ip: 192.0.2.2, hostnames: [$NAME-b.invalid]}]]
dnsPolicy: [Default, ClusterFirst]
dnsConfig: [{nameservers: [192.0.2.53], searches: [$NAME.invalid], options: [{name: ndots, value: "$SMALL"}]}]
hostname subdomain beside dnsPolicy: [$NAME]
readinessGates: [[{conditionType: vary.invalid/$NAME}]]
automountServiceAccountToken enableServiceLinks: [false]
shareProcessNamespace: [true]
? activeDeadlineSeconds ephemeralContainers evictionResponders hostIPC hostNetwork hostPID hostUsers hostnameOverride
  nodeName os overhead preemptionPolicy priority resourceClaims resources restartPolicy schedulingGates schedulingGroup
  serviceAccount setHostnameAsFQDN workloadRef beside readinessGates
: []

# Workloads.
strategy: [{type: RollingUpdate, rollingUpdate: {maxUnavailable: 2, maxSurge: 3}}]
updateStrategy: [{type: OnDelete}]
podManagementPolicy: [Parallel, OrderedReady]
progressDeadlineSeconds: [900]
persistentVolumeClaimRetentionPolicy: [{whenDeleted: Delete, whenScaled: Delete}]
concurrencyPolicy: [Forbid, Replace]
? backoffLimitPerIndex completionMode managedBy manualSelector maxFailedIndexes podFailurePolicy podReplacementPolicy
  successPolicy beside backoffLimit
: []

# Claims.
accessMode accessModes: [[ReadWriteOnce], [ReadWriteMany], ReadWriteOnce, ReadWriteMany]
volumeMode: [Filesystem]
resources beside accessModes: [{requests: {storage: 1$SMALLGi}}]
dataSource dataSourceRef selector volumeAttributesClassName volumeName beside accessModes: []
volumeClaimTemplates:
  - - metadata: {name: $NAME}
      spec: {accessModes: [ReadWriteOnce], storageClassName: $NAME, resources: {requests: {storage: $SMALLGi}}}

# Services and Ingresses.
serviceType: [NodePort, ClusterIP]
type beside clusterIP: [NodePort, ClusterIP]
ports beside clusterIP: [[{name: $NAME, port: $PORT, targetPort: $PORT, protocol: TCP}]]
protocol: [TCP, UDP, https]
scheme: [HTTPS, https]
sessionAffinity: [ClientIP]
trafficPolicy: [Local, Cluster]
ipFamilies: [[IPv4]]
# Two Services cannot have the same one.
clusterIP clusterIPs nodePort: []
ipFamilyPolicy: [PreferDualStack]
publishNotReadyAddresses: [true]
trafficDistribution: [PreferClose]
? allocateLoadBalancerNodePorts externalName externalTrafficPolicy loadBalancerClass loadBalancerSourceRanges
  sessionAffinityConfig beside healthCheckNodePort
: []
pathType: [Prefix, Exact]
backend: [&backend {service: {name: $NAME, port: {number: $PORT}}}]
rules beside defaultBackend: [[{host: $NAME.invalid, http: {paths: [{path: /, pathType: Prefix, backend: *backend}]}}]]
tls: [[{hosts: [$NAME.invalid], secretName: $NAME}]]
