{{- if .Values.retention.enabled }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "frontdesk.name" . }}-retention
  labels: {{- include "frontdesk.labels" . | nindent 4 }}
spec:
  schedule: {{ .Values.retention.schedule | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        metadata:
          labels:
            {{- include "frontdesk.identity" . | nindent 12 }}
            app.kubernetes.io/component: retention
        spec:
          {{- include "frontdesk.pod" . | nindent 10 }}
          restartPolicy: Never
          containers:
            - name: purge
              {{- include "frontdesk.container" . | nindent 14 }}
              command:
                - frontdesk
                - purge
                - --older-than
                - {{ required "retention.olderThan is required, such as 90d" .Values.retention.olderThan | quote }}
                - --yes
              env:
                - name: FRONTDESK_DATABASE_URL_FILE
                  value: /secrets/database-url
                {{- range .Values.extraEnv }}
                - {{ toJson . }}
                {{- end }}
          {{- include "frontdesk.volumes" (list . "databaseUrl") | nindent 10 }}
{{- end }}
