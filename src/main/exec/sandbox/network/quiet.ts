/** Turns off what tools ask the network of their own accord, as each such call would be a prompt. */
export const QUIET = {
  // npm and pnpm. `npm audit` itself still works.
  npm_config_update_notifier: 'false',
  npm_config_audit: 'false',
  pnpm_config_update_notifier: 'false',
  NO_UPDATE_NOTIFIER: '1',
  YARN_ENABLE_TELEMETRY: '0',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  DENO_NO_UPDATE_CHECK: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  // Prisma and Terraform.
  CHECKPOINT_DISABLE: '1',
  DO_NOT_TRACK: '1',
  TURBO_NO_UPDATE_NOTIFIER: '1',
  NEXT_TELEMETRY_DISABLED: '1',
  NUXT_TELEMETRY_DISABLED: '1',
  ASTRO_TELEMETRY_DISABLED: '1',
  STORYBOOK_DISABLE_TELEMETRY: '1',
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
};
