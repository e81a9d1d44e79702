# The configuration of compose.yaml. Put connector and saga files beside it, and list them here.
listen: ":8080"
public_url: ${GUARD_PUBLIC_URL:-http://localhost:8080}
database_url: ${GUARD_DATABASE_URL}
# data_key: ${GUARD_DATA_KEY} # for production, put one in .env: see docs/security.md
auth:
  issuer: guard
  audience: guard
  hs256_secret: ${GUARD_JWT_SECRET} # for production, use your identity provider's issuer and jwks_url
connectors: []
sagas: []
log: { format: json }
