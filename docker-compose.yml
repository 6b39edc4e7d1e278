# One machine:       docker compose up
# Several replicas:  docker compose --profile cluster up cluster-nginx
# docs/deployment.md says what to set first.
name: giveortake

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-giveortake: &giveortake
  <<: *confined
  build: .
  init: true  # reaps the processes of cancelled fits
  stop_grace_period: 1m  # for requests in flight

x-nginx: &nginx
  <<: *confined
  image: docker.io/nginxinc/nginx-unprivileged:1.28-alpine
  tmpfs: [/tmp]
  volumes: ["./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
  ports: ["127.0.0.1:${PORT:-8000}:8080"]

x-settings: &settings
  GIVEORTAKE_ADMIN_KEYS: ${GIVEORTAKE_ADMIN_KEYS:?set it to a key, such as the output of `openssl rand -hex 32`}
  GIVEORTAKE_PREDICT_KEYS: ${GIVEORTAKE_PREDICT_KEYS:-}
  GIVEORTAKE_ROOT_PATH: ${GIVEORTAKE_ROOT_PATH:-}
  GIVEORTAKE_CORS_ORIGINS: ${GIVEORTAKE_CORS_ORIGINS:-}
  GIVEORTAKE_MAX_BODY_MB: ${GIVEORTAKE_MAX_BODY_MB:-}
  GIVEORTAKE_TRAIN_TIMEOUT: ${GIVEORTAKE_TRAIN_TIMEOUT:-}

# Compose would demand CLUSTER_PASSWORD even with the profile off, so the stores demand it instead.
x-cluster-settings: &cluster-settings
  <<: *settings
  GIVEORTAKE_DATABASE_URL: postgresql://giveortake:${CLUSTER_PASSWORD:-}@postgres/giveortake
  GIVEORTAKE_BROKER_URL: redis://:${CLUSTER_PASSWORD:-}@redis
  GIVEORTAKE_STORE_URL: s3://giveortake/models
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_REGION: us-east-1
  AWS_ACCESS_KEY_ID: giveortake
  AWS_SECRET_ACCESS_KEY: ${CLUSTER_PASSWORD:-}

x-cluster-member: &cluster-member
  <<: *giveortake
  profiles: [cluster]
  environment: *cluster-settings
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}
    s3: {condition: service_started}

x-store: &store
  profiles: [cluster]
  networks: [stores]
  restart: unless-stopped

services:
  giveortake:
    <<: *giveortake
    environment: *settings
    volumes: ["models:/models"]

  nginx:
    <<: *nginx
    depends_on:
      giveortake: {condition: service_healthy, restart: true}

  cluster-nginx:
    <<: *nginx
    profiles: [cluster]
    networks: [replicas]
    depends_on:
      replica: {condition: service_healthy, restart: true}
      worker: {condition: service_started}

  replica:
    <<: *cluster-member
    deploy: {replicas: 2}
    networks:
      replicas: {aliases: [giveortake]}  # the name in deploy/nginx.conf
      stores: {}

  worker:
    <<: *cluster-member
    command: [worker]
    healthcheck: {disable: true}  # it serves no HTTP
    networks: [stores]

  postgres:
    <<: *store
    image: docker.io/library/postgres:15
    environment:
      POSTGRES_USER: giveortake
      POSTGRES_PASSWORD: ${CLUSTER_PASSWORD:-}
    volumes: ["catalog:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=giveortake]
      interval: 5s
      start_period: 1m

  redis:
    <<: *store
    image: docker.io/library/redis:7
    user: redis
    environment:
      CLUSTER_PASSWORD: ${CLUSTER_PASSWORD:-}
    command: [sh, -c, 'exec redis-server --save "" --requirepass "$${CLUSTER_PASSWORD:?}"']

  s3:
    <<: *store
    image: docker.io/chrislusf/seaweedfs:4.18
    environment:
      CLUSTER_PASSWORD: ${CLUSTER_PASSWORD:-}
      AWS_ACCESS_KEY_ID: giveortake
    entrypoint: [sh, -c]
    command:
      - AWS_SECRET_ACCESS_KEY="$${CLUSTER_PASSWORD:?}" exec weed server -dir=/data -s3
    volumes: ["files:/data"]

networks:
  replicas:
  stores: {internal: true}

volumes:
  models:
  catalog:
  files:
