import {LAMP, WIDTH, isLit} from './beam.js';

const canvas = document.querySelector('canvas');
const pen = canvas.getContext('2d');
const boats = [{x: 470, y: 110}, {x: 560, y: 160}, {x: 500, y: 300}, {x: 120, y: 80}];
let angle = -0.3;

function draw() {
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.fillStyle = '#ffe9a344';
  pen.beginPath();
  pen.moveTo(LAMP.x, LAMP.y);
  pen.arc(LAMP.x, LAMP.y, canvas.width, angle - WIDTH / 2, angle + WIDTH / 2);
  pen.fill();
  pen.fillStyle = '#fff';
  pen.fillRect(LAMP.x - 6, LAMP.y - 6, 12, 40);
  for (const boat of boats) {
    pen.fillStyle = isLit(boat, angle) ? '#ffd54a' : '#3a4a70';
    pen.fillRect(boat.x - 14, boat.y - 5, 28, 10);
  }
  pen.fillStyle = '#fff';
  pen.font = '16px sans-serif';
  pen.fillText(`Boats in the light: ${boats.filter(boat => isLit(boat, angle)).length}`, 16, 340);
}

addEventListener('keydown', event => {
  angle += {ArrowLeft: -0.1, ArrowRight: 0.1}[event.key] ?? 0;
  draw();
});
draw();
