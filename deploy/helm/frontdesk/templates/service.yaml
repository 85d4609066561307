apiVersion: v1
kind: Service
metadata:
  name: {{ include "frontdesk.name" . }}
  labels: {{- include "frontdesk.labels" . | nindent 4 }}
spec:
  selector: {{- include "frontdesk.selector" . | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
