export const LAMP = {x: 240, y: 200};
export const WIDTH = 0.5;

export function isLit() {
  return false;
}
