export const isLinux = process.platform === "linux" || process.platform === "android";
