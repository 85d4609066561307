# The chart runs the app alone. PostgreSQL, Keycloak and the agent are yours.

image:
  repository: "" # required: where you pushed the image built from the Dockerfile
  tag: "" # the chart's appVersion when empty
  pullPolicy: IfNotPresent
  pullSecrets: [] # such as [{name: registry}]

publicUrl: "" # required: the browser's address, such as https://chat.bank.example

agent:
  address: "" # required: an http(s) URL or an AgentCore runtime ARN
  protocol: events # or ag-ui
  allowHttp: false

keycloak:
  baseUrl: "" # required: the browser's address of Keycloak
  internalUrl: "" # the pods' address of it, when that differs
  realm: frontdesk
  clientId: frontdesk

# A Secret that you create. Its values reach the pods as files and never pass through Helm.
secret:
  name: "" # required
  keys:
    databaseUrl: database-url # PostgreSQL, which is all that the replicas share
    secretKey: secret-key # 32 characters or more
    clientSecret: client-secret

# Any other setting, and the files that it names (a brand file, a private CA), in Kubernetes' own
# syntax. The retention job gets them too.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

replicas: 2 # when autoscaling is off
autoscaling:
  enabled: true
  minReplicas: 2
  maxReplicas: 6
  targetCpuPercent: 60
disruptionBudget:
  enabled: true
  maxUnavailable: 1

drain:
  delaySeconds: 5 # a stopping pod goes on serving until the ingress has dropped it
  graceSeconds: 20 # then its running turns get this long to finish

resources:
  requests: { cpu: 500m, memory: 512Mi }
  limits: { memory: 1Gi }

metrics:
  enabled: true
  port: 9090 # on the pods only, never behind the Service

# The pods speak plain HTTP, so TLS ends here. It must pass WebSockets; it need not be sticky.
ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecretName: ""

# Deletes threads that have been idle for longer than `olderThan`, such as 90d.
retention:
  enabled: false
  olderThan: ""
  schedule: "17 3 * * *"

podAnnotations: {}
nodeSelector: {}
tolerations: []
