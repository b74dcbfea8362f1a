CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, cents INTEGER);
INSERT INTO orders
	SELECT value, 'customer ' || (value * 7919 % 1000), value * 104729 % 10000
	FROM generate_series(1, 50000);
CREATE INDEX orders_by_customer ON orders (customer);
SELECT customer, count(*), sum(cents) FROM orders GROUP BY customer;
SELECT id, customer FROM orders WHERE cents > 9000 ORDER BY cents, id;
