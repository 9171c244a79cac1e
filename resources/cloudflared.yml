# Given to cloudflared in place of the user's own configuration, whose ingress rules would beat --url and
# could publish another service. cloudflared logs an error for a file with no setting in it.
no-autoupdate: true
