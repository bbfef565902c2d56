# Servers, workers and backups on a PostgreSQL database that you provide. docs/deployment.md says what to set first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: understudy
resources: [namespace.yaml, servers.yaml, workers.yaml, backups.yaml]
images:
  - name: understudy
    newName: registry.example.org/lab/understudy
    newTag: 0.1.0
configMapGenerator:
  - name: understudy
    literals:
      # The names under which robots and browsers reach the Service.
      - UNDERSTUDY_HOST=understudy.example.org,understudy.understudy.svc
labels:
  - pairs: {app.kubernetes.io/name: understudy}
    includeSelectors: true
