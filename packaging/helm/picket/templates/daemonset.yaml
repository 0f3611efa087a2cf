apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "picket.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "picket.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "picket.selector" . | nindent 8 }}
      annotations:
        # A reload can't apply these keys, so a change in them replaces the pods.
        checksum/restart-keys: {{ pick .Values.config "hooks" "programs" "limits" "history" | toJson | sha256sum | quote }}
        {{- if .Values.metrics.enabled }}
        prometheus.io/scrape: "true"
        prometheus.io/port: {{ .Values.metrics.port | quote }}
        {{- end }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      priorityClassName: {{ .Values.priorityClassName | quote }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: picket
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [run, --service, --reload-on-change, --config, /etc/picket/config/picket.yaml]
          env:
            - name: PICKET_HOSTNAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
            # The runtime's profile shuts a container out of /proc of the node's own processes.
            appArmorProfile: {type: Unconfined}
            capabilities:
              drop: [ALL]
              add:
                - BPF
                - PERFMON
                - SYS_PTRACE
                - DAC_READ_SEARCH
                - SETUID
                - SETGID
                - SYS_NICE
                {{- if eq .Values.protect.mode "enforce" }}
                - KILL
                {{- end }}
          resources: {{ toJson .Values.resources }}
          {{- if .Values.metrics.enabled }}
          ports:
            - {name: metrics, containerPort: {{ .Values.metrics.port }}}
          {{- end }}
          startupProbe:
            {{- include "picket.probe" . | nindent 12 }}
            periodSeconds: 10
            failureThreshold: 30
          livenessProbe:
            {{- include "picket.probe" . | nindent 12 }}
            periodSeconds: 30
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: state, mountPath: /var/lib/picket}
            - {name: config, mountPath: /etc/picket/config, readOnly: true}
            {{- if .Values.fingerprintKeySecret }}
            - {name: fingerprint, mountPath: /etc/picket/fingerprint, readOnly: true}
            {{- end }}
            {{- if .Values.credentialsSecret }}
            - {name: credentials, mountPath: /etc/picket/credentials, readOnly: true}
            {{- end }}
      volumes:
        - name: state
          hostPath: {path: {{ quote .Values.stateDir }}, type: DirectoryOrCreate}
        # A plain ConfigMap's folder has mode 777, which --service refuses. A projected one is sticky.
        - name: config
          projected: {defaultMode: 256, sources: [configMap: {name: {{ quote .Release.Name }}}]}
        {{- with .Values.fingerprintKeySecret }}
        - name: fingerprint
          secret: {defaultMode: 256, secretName: {{ quote . }}, items: [{key: key, path: key}]}
        {{- end }}
        {{- with .Values.credentialsSecret }}
        - name: credentials
          secret: {defaultMode: 256, secretName: {{ quote . }}}
        {{- end }}
