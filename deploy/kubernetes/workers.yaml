apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: understudy
          args: [--worker-only, --workers, "2", --http, "0.0.0.0:8080", --data, /data]
          envFrom:
            - configMapRef: {name: understudy}
          env:
            - name: UNDERSTUDY_DATABASE
              valueFrom:
                secretKeyRef: {name: understudy, key: UNDERSTUDY_DATABASE}
          ports:
            - {name: https, containerPort: 8080}
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 8Gi}
          readinessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 3
          livenessProbe:
            tcpSocket: {port: https}
            initialDelaySeconds: 30
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - {name: data, emptyDir: {}}
---
# A worker uses its whole core while parts wait and none otherwise, so CPU use follows the queue.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
  minReplicas: 1
  maxReplicas: 8  # Each process may hold 8 of PostgreSQL's max_connections, which is 100 by default.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 45}  # One busy worker of the two is enough to grow.
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600  # The parts of a worker that is stopped start again.
