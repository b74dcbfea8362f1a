CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, cents INTEGER);
WITH RECURSIVE series (value) AS (SELECT 1 UNION ALL SELECT value + 1 FROM series LIMIT 50000)
INSERT INTO orders
	SELECT value, 'customer ' || (value * 7919 % 1000), value * 104729 % 10000
	FROM series;
CREATE INDEX orders_by_customer ON orders (customer);
SELECT customer, count(*), sum(cents) FROM orders GROUP BY customer;
SELECT id, customer FROM orders WHERE cents > 9000 ORDER BY cents, id;
