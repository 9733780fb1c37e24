/** The tracker's key, and whatever would let someone read it from the vault. */
export const isWithheldFromAgents = (name: string): boolean =>
  /^(LINEAR_API_KEY|TAIGA_(TOKEN|PASSWORD)|OP_(SERVICE_ACCOUNT_TOKEN|CONNECT_TOKEN|SESSION(_\w+)?))$/.test(name)
