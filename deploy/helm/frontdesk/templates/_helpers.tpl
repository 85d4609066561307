{{/* A CronJob's name may have 52 characters, and ours adds "-retention" to this. */}}
{{- define "frontdesk.name" -}}
{{- $name := ternary .Release.Name (printf "%s-frontdesk" .Release.Name) (contains "frontdesk" .Release.Name) -}}
{{- $name | trunc 42 | trimSuffix "-" -}}
{{- end }}

{{- define "frontdesk.identity" -}}
app.kubernetes.io/name: frontdesk
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The component keeps the retention job's pods out of the Service and the budget. */}}
{{- define "frontdesk.selector" -}}
{{ include "frontdesk.identity" . }}
app.kubernetes.io/component: app
{{- end }}

{{- define "frontdesk.labels" -}}
{{ include "frontdesk.identity" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* What the app's pods and the retention job's have in common. */}}
{{- define "frontdesk.pod" -}}
automountServiceAccountToken: false
{{- /* A Service named frontdesk would otherwise add FRONTDESK_ variables of its own. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: { type: RuntimeDefault }
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
{{- end }}

{{- define "frontdesk.container" -}}
image: "{{ required "image.repository is required" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
resources: {{ toJson .Values.resources }}
volumeMounts:
  - { name: tmp, mountPath: /tmp }
  - { name: secrets, mountPath: /secrets, readOnly: true }
  {{- range .Values.extraVolumeMounts }}
  - {{ toJson . }}
  {{- end }}
{{- end }}

{{/* Takes the root context and the names, from secret.keys, of the secrets to mount. */}}
{{- define "frontdesk.volumes" -}}
{{- $values := (first .).Values -}}
volumes:
  - name: tmp
    emptyDir: { sizeLimit: 256Mi }
  - name: secrets
    secret:
      secretName: {{ required "secret.name is required" $values.secret.name | quote }}
      defaultMode: 0440
      items:
        {{- range rest . }}
        - { key: {{ get $values.secret.keys . | quote }}, path: {{ kebabcase . }} }
        {{- end }}
  {{- range $values.extraVolumes }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
