export function preloadedClasses(): string[] {
  return [];
}
