{{- define "picket.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "picket.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "picket.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- /* The capture loop answers `status`, so an answer shows that it is alive. */ -}}
{{- define "picket.probe" -}}
exec: {command: [picket, status]}
timeoutSeconds: {{ .Values.probeTimeoutSeconds }}
{{- end }}
