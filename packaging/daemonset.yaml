# One exporter on each node. Build the image from the Containerfile, and name your copy of it below.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: jvmlag
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: jvmlag}
  template:
    metadata:
      labels: {app.kubernetes.io/name: jvmlag}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "10414"}
    spec:
      hostPID: true
      automountServiceAccountToken: false
      nodeSelector: {kubernetes.io/os: linux}
      containers:
        - name: jvmlag
          image: jvmlag
          imagePullPolicy: IfNotPresent
          args: [serve, --all, --listen, ":10414"]
          ports:
            - {name: metrics, containerPort: 10414}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            readOnlyRootFilesystem: true
            # The default profiles forbid bpf(), and reading processes under another profile.
            appArmorProfile: {type: Unconfined}
            seccompProfile: {type: Unconfined}
            capabilities:
              drop: [ALL]
              # From Linux 6.10 on, SYS_ADMIN can be taken out, and from 5.11 on SYS_RESOURCE.
              add: [BPF, PERFMON, SYS_PTRACE, DAC_READ_SEARCH, CHECKPOINT_RESTORE, SYS_ADMIN, SYS_RESOURCE]
