export const LAMP = {x: 240, y: 200};
export const WIDTH = 0.5;

export function isLit(boat, angle) {
  const bearing = Math.atan2(boat.y - LAMP.y, boat.x - LAMP.x);
  return Math.cos(bearing - angle) >= Math.cos(WIDTH / 2);
}
