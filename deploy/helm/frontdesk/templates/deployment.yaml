apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "frontdesk.name" . }}
  labels: {{- include "frontdesk.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: {{- include "frontdesk.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "frontdesk.selector" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "frontdesk.pod" . | nindent 6 }}
      {{- /* The last ten seconds are for marking the turns that did not finish. */}}
      terminationGracePeriodSeconds: {{ add .Values.drain.delaySeconds .Values.drain.graceSeconds 10 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "frontdesk.selector" . | nindent 14 }}
      containers:
        - name: app
          {{- include "frontdesk.container" . | nindent 10 }}
          command: [frontdesk, serve, --host, 0.0.0.0, --port, "8000"]
          ports:
            - { name: http, containerPort: 8000 }
            {{- if .Values.metrics.enabled }}
            - { name: metrics, containerPort: {{ .Values.metrics.port }} }
            {{- end }}
          env:
            - name: FRONTDESK_PUBLIC_URL
              value: {{ required "publicUrl is required" .Values.publicUrl | quote }}
            - name: FRONTDESK_AGENT
              value: {{ required "agent.address is required" .Values.agent.address | quote }}
            - name: FRONTDESK_AGENT_PROTOCOL
              value: {{ .Values.agent.protocol | quote }}
            - name: FRONTDESK_AGENT_ALLOW_HTTP
              value: {{ .Values.agent.allowHttp | quote }}
            - name: FRONTDESK_SHUTDOWN_GRACE_SECONDS
              value: {{ .Values.drain.graceSeconds | quote }}
            {{- if .Values.metrics.enabled }}
            - name: FRONTDESK_METRICS_PORT
              value: {{ .Values.metrics.port | quote }}
            {{- end }}
            - name: OAUTH_KEYCLOAK_BASE_URL
              value: {{ required "keycloak.baseUrl is required" .Values.keycloak.baseUrl | quote }}
            {{- with .Values.keycloak.internalUrl }}
            - name: OAUTH_KEYCLOAK_INTERNAL_URL
              value: {{ quote . }}
            {{- end }}
            - name: OAUTH_KEYCLOAK_REALM
              value: {{ .Values.keycloak.realm | quote }}
            - name: OAUTH_KEYCLOAK_CLIENT_ID
              value: {{ .Values.keycloak.clientId | quote }}
            - name: OAUTH_KEYCLOAK_CLIENT_SECRET_FILE
              value: /secrets/client-secret
            - name: FRONTDESK_DATABASE_URL_FILE
              value: /secrets/database-url
            - name: FRONTDESK_SECRET_KEY_FILE
              value: /secrets/secret-key
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          # Five minutes, because a migration may run first.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop:
              exec:
                command: [sleep, {{ .Values.drain.delaySeconds | quote }}]
      {{- include "frontdesk.volumes" (list . "databaseUrl" "secretKey" "clientSecret") | nindent 6 }}
