apiVersion: apps/v1
kind: Deployment
metadata:
  name: server
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: server}
  template:
    metadata:
      labels: {app.kubernetes.io/component: server}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 75  # More than --drain.
      containers:
        - name: server
          image: understudy
          args: [--listen, "0.0.0.0:50051", --http, "0.0.0.0:8080", --data, /data, --workers, "0"]
          envFrom:
            - configMapRef: {name: understudy}
            - secretRef: {name: understudy}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: https, containerPort: 8080}
          # No CPU limit: throttling would delay robots' answers.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          # An hour, since a start may back up and migrate the database.
          startupProbe:
            tcpSocket: {port: https}
            periodSeconds: 2
            failureThreshold: 1800
          readinessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 3
          # Not /healthz: a restart while the database is away would end streams that are still answered.
          livenessProbe:
            tcpSocket: {port: https}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: backups, mountPath: /data/backups}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: backups, persistentVolumeClaim: {claimName: backups}}
---
apiVersion: v1
kind: Service
metadata:
  name: understudy
spec:
  selector: {app.kubernetes.io/component: server}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: https, port: 8080, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: server
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: server}
