# Paths are relative to this file. `guard check` validates it, with all that it names.
listen: ${GUARD_LISTEN:-127.0.0.1:8080}
database_url: ${GUARD_DATABASE_URL} # unset: an embedded PostgreSQL under --data-dir
auth:
  issuer: guard-local
  audience: guard
  # `guard token` signs with this secret, so keep this file private. In production, give your identity
  # provider's issuer and jwks_url instead.
  hs256_secret: ${GUARD_JWT_SECRET:-SECRET_GOES_HERE}
  admin_group: guard-admins
connectors: [CONNECTOR_GOES_HERE]
